package dev.heddle.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** A cluster whose part is missing from an answer that is over several. */
public record Gap(String cluster, String cause) {
    /** The header that names such clusters. Its reply's body has them too, as {@code gaps}. */
    public static final String HEADER = "X-Heddle-Missing";

    /** An answer as it is to be written in JSON: with its gaps as one more field, if it has any. */
    public static Object addTo(Object answer, List<Gap> gaps) {
        return gaps.isEmpty()
                ? answer
                : Json.MAPPER.<ObjectNode>valueToTree(answer).putPOJO("gaps", gaps);
    }

    public String describe() {
        return "Cluster %s is left out. %s".formatted(cluster, cause);
    }
}
