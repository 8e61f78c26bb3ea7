package dev.heddle.cli;

import picocli.CommandLine.Parameters;

/**
 * A report on one application, which is named by its id.
 *
 * @param <T> the answer
 */
abstract class ApplicationQuery<T> extends Report<T> {
    @Parameters(paramLabel = "ID", description = "The application.")
    String id = "";

    @Override
    final String subject() {
        return id;
    }
}
