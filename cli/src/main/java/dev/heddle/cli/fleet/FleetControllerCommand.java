package dev.heddle.cli.fleet;

import static dev.heddle.cli.shell.Words.time;

import dev.heddle.api.Operations;
import dev.heddle.cli.reach.ConfOption;
import dev.heddle.cli.shell.Escapes;
import dev.heddle.cli.shell.Failure;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.fleet.Fleet;
import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.controller.Reconciler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "controller", description = "Keep targets at the size that their load needs, in the foreground.")
final class FleetControllerCommand implements Callable<Integer> {
    @Mixin
    FleetOption config = new FleetOption();

    @Option(
            names = "--target",
            required = true,
            paramLabel = "TARGET",
            description = FleetOption.TARGET + " Repeat it for more.")
    List<String> targets = List.of();

    @Option(names = "--dry-run", description = "Say what would be done, and change nothing.")
    boolean dryRun;

    @Mixin
    ConfOption conf = new ConfOption();

    private @Nullable Operations manager;

    @Override
    public Integer call() throws InterruptedException {
        Fleet fleet = config.open();
        List<Reconciler> reconcilers = new ArrayList<>();
        Map<String, Target> byPartition = new HashMap<>();
        for (Target target :
                targets.stream().map(fleet.layers()::find).distinct().toList()) {
            Reconciler reconciler = new Reconciler(
                    fleet.group(target, this::manager),
                    dryRun ? null : fleet.repository(),
                    fleet.layers().folder(),
                    this::manager,
                    Reconciler.Clocks.SYSTEM,
                    text -> Terminal.OUT.println(
                            "%s  %s  %s".formatted(time(System.currentTimeMillis()), target, Escapes.oneLine(text))));
            reconciler.partition().ifPresent(partition -> {
                manager();
                Target rival = byPartition.put(partition, target);
                if (rival != null) {
                    throw new Failure(
                            "%s and %s would both buy for one partition. Set fleet.scale.partition, or give each cluster a controller of its own."
                                    .formatted(rival, target));
                }
            });
            reconcilers.add(reconciler);
        }
        runUntilStopped(reconcilers);
        return 0;
    }

    /** Each has a thread, so that one slow cloud holds up no other. A bug in any ends them all. */
    private static void runUntilStopped(List<Reconciler> reconcilers) throws InterruptedException {
        CountDownLatch stopping = new CountDownLatch(1);
        ExecutorService threads = Executors.newCachedThreadPool();
        CompletableFuture<?>[] loops = reconcilers.stream()
                .map(reconciler -> CompletableFuture.runAsync(() -> loop(reconciler, stopping), threads))
                .toArray(CompletableFuture<?>[]::new);
        threads.shutdown();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            stopping.countDown();
            CompletableFuture.allOf(loops)
                    .exceptionally(failure -> null)
                    .completeOnTimeout(null, 10, TimeUnit.SECONDS)
                    .join();
        }));
        stopping.await();
        try {
            CompletableFuture.allOf(loops).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    private static void loop(Reconciler reconciler, CountDownLatch stopping) {
        Timer heartbeat = new Timer("lease", true);
        long interval = reconciler.interval().toMillis();
        heartbeat.schedule(
                new TimerTask() {
                    @Override
                    public void run() {
                        reconciler.showLife();
                    }
                },
                interval,
                interval);
        try {
            do {
                reconciler.round();
            } while (!stopping.await(interval, TimeUnit.MILLISECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            stopping.countDown();
            heartbeat.cancel();
            reconciler.resign();
        }
    }

    private synchronized Operations manager() {
        try {
            if (manager == null) {
                manager = conf.operations();
            }
            return manager;
        } catch (Failure e) {
            throw new FleetException("Agents are sized and drained through their manager. " + e.getMessage(), e);
        }
    }
}
