package dev.heddle.yarn.config;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * An XML element that remembers where it was written.
 *
 * @param text the element's own text, as written, without that of its children
 */
public record XmlElement(
        String name, Map<String, String> attributes, String text, List<XmlElement> children, Location location) {

    public Optional<String> attribute(String attribute) {
        return Optional.ofNullable(attributes.get(attribute));
    }

    /** The last child of this name, since a later one overrides an earlier one in all of Hadoop's files. */
    public Optional<XmlElement> child(String child) {
        return children.stream().filter(each -> each.name.equals(child)).reduce((earlier, later) -> later);
    }
}
