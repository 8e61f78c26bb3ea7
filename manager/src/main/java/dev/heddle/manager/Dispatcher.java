package dev.heddle.manager;

import dev.heddle.cluster.Effect;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.AttemptState;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.Durable.ApplicationRecord;
import dev.heddle.cluster.model.Durable.AttemptRecord;
import dev.heddle.cluster.model.Durable.NodeSettings;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.manager.history.Chronicle;
import dev.heddle.manager.masters.Launcher;
import dev.heddle.manager.masters.MasterSessions;
import dev.heddle.manager.masters.SizeUpdates;
import dev.heddle.manager.nodes.NodeSessions;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.published.ReturningNodes;
import dev.heddle.manager.writer.Journal;
import dev.heddle.store.Change;
import dev.heddle.yarn.wire.Sizes;
import dev.heddle.yarn.wire.Submissions;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationSubmissionContextProto;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out the core's effects, on the writer's thread. It only hands things over, and waits for nothing. */
record Dispatcher(
        Journal journal,
        Published published,
        ReturningNodes returning,
        Chronicle chronicle,
        MasterSessions masters,
        NodeSessions nodes,
        Launcher launcher,
        SizeUpdates updates,
        Sizes sizes)
        implements Consumer<Effect> {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

    /** Deliveries and registrations are replies, which whoever asked takes for itself. */
    @Override
    public void accept(Effect effect) {
        if (effect instanceof Effect.AcknowledgeExit heard) {
            nodes.of(heard.node()).ifPresent(node -> node.acknowledgeExit(heard.container()));
        } else if (effect instanceof Effect.ContainerEnded ended) {
            published.past().add(ended.container());
            chronicle.container(ended.container());
        } else if (effect instanceof Effect.PublishApplication publish) {
            publish(publish.status());
        } else if (effect instanceof Effect.StopContainer stop) {
            nodes.of(stop.node()).ifPresent(node -> node.stop(stop.container()));
        } else if (effect instanceof Effect.PublishNode publish) {
            publish(publish.status());
        } else if (effect instanceof Effect.CleanUp cleanUp) {
            nodes.of(cleanUp.node()).ifPresent(node -> {
                published
                        .application(cleanUp.application())
                        .ifPresent(known -> published.uploads().expect(known.id(), cleanUp.node()));
                node.cleanUp(cleanUp.application());
            });
        } else if (effect instanceof Effect.Store store) {
            store(store.record());
        } else if (effect instanceof Effect.LaunchMaster launch) {
            launcher.launch(launch.container());
        } else if (effect instanceof Effect.AttemptBegan began) {
            masters.begin(began.attempt());
        } else if (effect instanceof Effect.AttemptEnded ended) {
            masters.end(ended.attempt());
        } else if (effect instanceof Effect.Forget forget) {
            journal.add(new Change.Forget(forget.application()));
            published.forget(forget.application());
        } else if (effect instanceof Effect.NodeGone gone) {
            nodes.end(gone.node());
        } else if (effect instanceof Effect.ForgetNode forget) {
            published.forget(forget.node());
        } else if (effect instanceof Effect.PublishQueues queues) {
            published.put(queues.root(), queues.largestContainer());
        } else if (effect instanceof Effect.Resized resized) {
            updates.tellAgent(resized);
        } else if (effect instanceof Effect.Alert alert) {
            LOG.warn("{}: {}", alert.code(), alert.message());
            chronicle.alert(alert);
        }
    }

    private void store(Durable record) {
        journal.add(new Change.Core(record));
        if (record instanceof NodeSettings settings) {
            published.put(settings);
        } else if (record instanceof AttemptRecord attempt && attempt.state() == AttemptState.FAILED) {
            LOG.info("{} failed: {}", attempt.id(), firstLine(attempt.diagnostics()));
        } else if (record instanceof ApplicationRecord application) {
            log(application);
        }
    }

    /** From what is stored and not from what is published, so that a recovery does not tell of every application again. */
    private void log(ApplicationRecord application) {
        Submission submission = application.submission();
        Optional<ApplicationStatus> before = published.application(submission.id());
        if (!application.state().ended()) {
            LOG.info("{} of user {} is in queue {}", submission.id(), submission.user(), application.queue());
        } else if (before.filter(status -> status.state().ended()).isEmpty()) {
            LOG.info("{} ended: {}. {}", submission.id(), application.verdict(), firstLine(application.diagnostics()));
        }
    }

    private void publish(ApplicationStatus status) {
        ApplicationStatus before = published.put(status);
        chronicle.application(before, status);
        if (status.state().ended() && (before == null || !before.state().ended())) {
            dropCredentials(status.id());
        }
    }

    private void dropCredentials(ApplicationKey id) {
        ApplicationSubmissionContextProto launch = published.launch(id);
        ApplicationSubmissionContextProto lasting = Submissions.lastingPart(launch);
        if (!lasting.equals(launch)) {
            published.put(id, lasting);
            journal.add(new Change.Launch(id, lasting.toByteString().asReadOnlyByteBuffer()));
        }
    }

    private void publish(NodeStatus status) {
        NodeStatus before = published.put(status);
        if (before == null) {
            returning.countOne();
        }
        NodeKey id = status.address().id();
        nodes.of(id).ifPresent(node -> node.resize(status.capacity(), sizes));
        if (before == null || before.state() != status.state()) {
            LOG.info("Node {} is {}. {}", id, status.state(), firstLine(status.note()));
            chronicle.node(status);
        }
    }

    private static String firstLine(String text) {
        return text.lines().findFirst().orElse("");
    }
}
