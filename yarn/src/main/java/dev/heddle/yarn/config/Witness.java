package dev.heddle.yarn.config;

/** Is told how each key is read, so that the reference of settings can be made from the code that reads them. */
public interface Witness {
    Witness NONE = (key, fact, value) -> {};

    /** What can be learnt of a key. */
    enum Fact {
        HONOURED,
        /** A {@link Form}. */
        FORM,
        /** Its value, unless the site or Hadoop's files of defaults have one. */
        FALLBACK,
        /** Its value, unless the site has one. */
        OWN_DEFAULT,
        /** Leaving it out may not be the same as writing its default. */
        ABSENCE_COUNTS,
        LEAST,
        MOST
    }

    void note(String key, Fact fact, Object value);
}
