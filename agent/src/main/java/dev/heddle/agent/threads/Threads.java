package dev.heddle.agent.threads;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes executors whose threads are daemons and end when idle. After shutdown, each drops new work in silence. */
public final class Threads {
    private static final Logger LOG = LoggerFactory.getLogger(Threads.class);
    private static final int IDLE_SECONDS = 10;

    private Threads() {}

    /** A thread for each task, so that a task that hangs delays no other. The caller bounds the tasks. */
    public static ExecutorService onDemand(String name) {
        return new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                named(name),
                new ThreadPoolExecutor.DiscardPolicy());
    }

    /** Runs tasks one at a time, in order, and drops with a warning those beyond the backlog. */
    public static ExecutorService inOrder(String name, int backlog) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                1, 1, IDLE_SECONDS, TimeUnit.SECONDS, new LinkedBlockingQueue<>(backlog), named(name), (task, full) -> {
                    if (!full.isShutdown()) {
                        LOG.warn("Thread {} is {} tasks behind, so one was dropped", name, backlog);
                    }
                });
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    public static ThreadFactory named(String name) {
        return task -> {
            Thread thread = new Thread(task, "agent-" + name);
            thread.setDaemon(true);
            return thread;
        };
    }

    /** Runs tasks later or repeatedly. A task that throws is logged, and one that repeats goes on repeating. */
    public static final class Timer implements AutoCloseable {
        private final ScheduledThreadPoolExecutor pool;

        public Timer(String name, int threads) {
            pool = new ScheduledThreadPoolExecutor(threads, named(name), new ThreadPoolExecutor.DiscardPolicy());
            pool.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
            pool.allowCoreThreadTimeOut(true);
        }

        public void after(Duration delay, Runnable task) {
            var unused = pool.schedule(logged(task), delay.toMillis(), TimeUnit.MILLISECONDS);
        }

        public void every(Duration interval, Runnable task) {
            long millis = interval.toMillis();
            var unused = pool.scheduleWithFixedDelay(logged(task), millis, millis, TimeUnit.MILLISECONDS);
        }

        @Override
        public void close() {
            pool.shutdownNow();
        }

        private static Runnable logged(Runnable task) {
            return () -> {
                try {
                    task.run();
                } catch (RuntimeException | Error e) {
                    LOG.error("A background task failed", e);
                }
            };
        }
    }
}
