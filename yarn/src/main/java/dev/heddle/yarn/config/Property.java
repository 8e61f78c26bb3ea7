package dev.heddle.yarn.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One {@code <property>} of a file in Hadoop's configuration format.
 *
 * @param value as written: a lone space, for one, is an access list that admits nobody
 * @param isFinal whether later properties of the same key are ignored
 */
public record Property(String key, String value, boolean isFinal, Location location) {

    /** The properties under {@code root} in file order. As in Hadoop, one with an empty value is not there at all. */
    public static List<Property> allIn(XmlElement root) {
        List<Property> properties = new ArrayList<>();
        collect(root, properties);
        return properties;
    }

    private static void collect(XmlElement element, List<Property> properties) {
        if (element.name().equals("property")) {
            Optional<String> key = field(element, "name").map(Spelling::trim);
            Optional<String> value = field(element, "value");
            boolean isFinal = field(element, "final").filter("true"::equals).isPresent();
            Location location = element.child("name").orElse(element).location();
            if (key.isPresent() && value.isPresent()) {
                if (key.get().contains("\uFFFD") || value.get().contains("\uFFFD")) {
                    throw new ConfigException(
                            location, key.get() + " holds bytes that are not valid text. Save the file as UTF-8.");
                }
                properties.add(new Property(key.get(), value.get(), isFinal, location));
            }
        }
        element.children().forEach(child -> collect(child, properties));
    }

    private static Optional<String> field(XmlElement property, String name) {
        return property.child(name)
                .map(XmlElement::text)
                .filter(text -> !text.isEmpty())
                .or(() -> property.attribute(name));
    }
}
