package dev.heddle.api;

/** A cluster whose part is missing from an answer that is over several. */
public record Gap(String cluster, String cause) {
    /** The header that names such clusters. Its reply's body has them too, as {@code gaps}. */
    public static final String HEADER = "X-Heddle-Missing";

    public String describe() {
        return "Cluster %s is left out. %s".formatted(cluster, cause);
    }
}
