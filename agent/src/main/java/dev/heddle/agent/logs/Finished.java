package dev.heddle.agent.logs;

import dev.heddle.agent.state.Fields;
import java.time.Instant;

/**
 * An application that has ended here.
 *
 * @param uploaded whether its logs wait only to be shipped
 */
record Finished(LogBundle bundle, Instant at, boolean uploaded) {
    String name() {
        return bundle.application() + "-" + at.toEpochMilli();
    }

    Fields toFields() {
        return bundle.toFields().with("finished", at.toEpochMilli()).with("uploaded", uploaded);
    }

    static Finished from(Fields fields) {
        return new Finished(
                LogBundle.from(fields), Instant.ofEpochMilli(fields.number("finished")), fields.flag("uploaded"));
    }
}
