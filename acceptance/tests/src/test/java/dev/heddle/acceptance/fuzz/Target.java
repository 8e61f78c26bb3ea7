package dev.heddle.acceptance.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.stream.Stream;

/**
 * One parser. Whatever the input, it must open no socket, look up no host and touch no file outside the test's folder.
 *
 * @param refusal the one kind of exception that its callers expect
 * @param seeds good inputs
 */
record Target(String name, Class<? extends Exception> refusal, Parser parser, List<byte[]> seeds) {
    interface Parser {
        void read(byte[] input) throws Exception;
    }

    static Target of(String name, Class<? extends Exception> refusal, Parser parser, String... seeds) {
        return new Target(
                name,
                refusal,
                parser,
                Stream.of(seeds).map(seed -> seed.getBytes(UTF_8)).toList());
    }

    static String text(byte[] input) {
        return new String(input, UTF_8);
    }

    /** Returns if the input is read, or refused with a message. A JDK's subclass of the refusal is an accident. */
    void survive(byte[] input) throws Exception {
        try {
            parser.read(input);
        } catch (Exception e) {
            boolean accident = e.getClass() != refusal && e.getClass().getName().startsWith("java.");
            if (!refusal.isInstance(e)
                    || accident
                    || e.getMessage() == null
                    || e.getMessage().isBlank()) {
                throw e;
            }
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
