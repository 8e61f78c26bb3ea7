package dev.heddle.cluster;

import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.model.AttemptState;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.MasterAddress;
import org.jspecify.annotations.Nullable;

/** An application's latest attempt. Of earlier ones only the records remain. */
final class Attempt {
    final Application application;
    final AttemptKey id;
    final long beganAt;

    Durable.AttemptRecord record;

    /** Null before it is placed, after it has ended, and after a restart until its node has reported. */
    @Nullable
    Container master;

    /** Set once its master has registered with this manager. */
    @Nullable
    MasterAddress address;

    float progress;
    long heardAt;
    long lastContainerNumber;

    Attempt(Application application, Durable.AttemptRecord record, long now) {
        this.application = application;
        this.record = record;
        id = record.id();
        beganAt = now;
        heardAt = now;
    }

    AttemptState state() {
        return record.state();
    }
}
