package dev.heddle.agent.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.agent.disk.Disks;
import dev.heddle.agent.disk.Layout;
import dev.heddle.agent.files.Account;
import dev.heddle.agent.files.FreshTokens;
import dev.heddle.agent.files.Janitor;
import dev.heddle.agent.files.Resource;
import dev.heddle.agent.files.Resource.Visibility;
import dev.heddle.agent.files.UserFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The local copies of resources. Each container's own thread fetches what is missing, and others that need the same
 * resource wait for it. Copies that no container holds are evicted, oldest first, above the target size.
 *
 * <p>A copy's folder is named {@code DIGEST_BYTES} once it is whole, so the disks are the only record that a restart needs.
 */
public final class ResourceCache {
    private static final Logger LOG = LoggerFactory.getLogger(ResourceCache.class);
    private static final Pattern COPY_NAME = Pattern.compile("([0-9a-f]{40})_(\\d{1,18})");
    private static final int MAX_UNUSED_COPIES = 20_000;

    /**
     * Names a copy.
     *
     * @param scope the folder that holds the copy, relative to any local folder
     */
    private record Key(Path scope, String digest) {}

    private record Copy(Path folder, long bytes) {}

    /** Its fields are guarded by the cache. */
    private static final class Slot {
        final Key key;
        final Account owner;

        /** An application's copies go with its folder, and do not count towards the target. */
        final boolean outlivesApplication;

        final Lock fetching = new ReentrantLock();
        int holders;

        @Nullable
        Copy copy;

        Slot(Key key, Account owner, boolean outlivesApplication) {
            this.key = key;
            this.owner = owner;
            this.outlivesApplication = outlivesApplication;
        }
    }

    private final Disks disks;
    private final UserFiles files;
    private final Janitor janitor;
    private final FreshTokens freshTokens;
    private final long targetBytes;
    private final Map<Key, Slot> slots = new HashMap<>();
    private final Set<Slot> unusedOldestFirst = new LinkedHashSet<>();
    private long totalBytes;

    public ResourceCache(Disks disks, UserFiles files, Janitor janitor, FreshTokens freshTokens, long targetBytes) {
        this.disks = disks;
        this.files = files;
        this.janitor = janitor;
        this.freshTokens = freshTokens;
        this.targetBytes = targetBytes;
    }

    /** A resource's local path, and whether it was there already. */
    public record Localized(Path path, long bytes, boolean wasCached) {}

    /** What one container holds against eviction. */
    public final class Lease implements AutoCloseable {
        private final Account user;
        private final ApplicationId application;
        private final List<Slot> held = new ArrayList<>();
        private boolean closed;

        private Lease(Account user, ApplicationId application) {
            this.user = user;
            this.application = application;
        }

        /** Holds a resource without fetching it, for a container that an earlier agent launched. */
        public void retain(Resource resource) {
            hold(resource);
        }

        /** Holds a resource, and fetches it unless it is there. If another's fetch fails, this one tries for itself. */
        public Localized fetch(Resource resource, ByteString tokens) throws IOException, InterruptedException {
            Slot slot = hold(resource);
            slot.fetching.lockInterruptibly();
            try {
                Copy copy = copyIn(slot);
                if (copy != null && Files.exists(copy.folder().resolve(resource.fileName()))) {
                    return new Localized(copy.folder().resolve(resource.fileName()), copy.bytes(), true);
                }
                discard(slot);
                // Under Kerberos even what is public takes a token.
                // The agent's own login is never lent to a job's address.
                boolean needsTokens =
                        resource.visibility() != Visibility.PUBLIC || UserGroupInformation.isSecurityEnabled();
                copy = download(slot, resource, needsTokens ? freshTokens.over(application, tokens) : ByteString.EMPTY);
                fill(slot, copy);
                return new Localized(copy.folder().resolve(resource.fileName()), copy.bytes(), false);
            } finally {
                slot.fetching.unlock();
            }
        }

        private Slot hold(Resource resource) {
            Visibility visibility = resource.visibility();
            Path anyLocal = Path.of("");
            Path scope = switch (visibility) {
                case PUBLIC -> Layout.publicCache(anyLocal);
                case PRIVATE -> Layout.privateCache(anyLocal, user);
                case APPLICATION -> Layout.applicationCache(anyLocal, user, application);
            };
            Account owner = visibility == Visibility.PUBLIC ? Account.AGENT : user;
            synchronized (ResourceCache.this) {
                if (closed) {
                    throw new IllegalStateException("the container has ended");
                }
                Slot slot = slots.computeIfAbsent(
                        new Key(scope, digest(resource)),
                        key -> new Slot(key, owner, visibility != Visibility.APPLICATION));
                slot.holders++;
                unusedOldestFirst.remove(slot);
                held.add(slot);
                return slot;
            }
        }

        @Override
        public void close() {
            synchronized (ResourceCache.this) {
                closed = true;
                held.forEach(ResourceCache.this::release);
                held.clear();
                evict();
            }
        }
    }

    public Lease lease(Account user, ApplicationId application) {
        return new Lease(user, application);
    }

    /** Forgets an application's copies, whose folder is about to be deleted. */
    public synchronized void forget(Account user, ApplicationId application) {
        Path scope = Layout.applicationCache(Path.of(""), user, application);
        slots.keySet().removeIf(key -> key.scope().equals(scope));
    }

    /**
     * Takes over the copies that an earlier agent left, and deletes whatever else is in the caches. Call it before any lease.
     *
     * @param trusted false if the machine has restarted since, because copies are not flushed to disk
     */
    public synchronized void recover(Map<ApplicationId, Account> applications, boolean trusted) {
        for (Path local : disks.allLocal()) {
            try {
                recover(local, Layout.publicCache(local), Account.AGENT, true, trusted);
                for (UserFiles.Entry home : files.list(Account.AGENT, Layout.users(local), Integer.MAX_VALUE)) {
                    Account user = new Account(home.name());
                    recover(local, Layout.privateCache(local, user), user, true, trusted);
                }
                for (Map.Entry<ApplicationId, Account> application : applications.entrySet()) {
                    Account user = application.getValue();
                    recover(local, Layout.applicationCache(local, user, application.getKey()), user, false, trusted);
                }
            } catch (IOException e) {
                LOG.warn("Cannot read the cache under {}: {}", local, e.toString());
            }
        }
    }

    private void recover(Path local, Path cache, Account owner, boolean outlivesApplication, boolean trusted)
            throws IOException {
        List<UserFiles.Entry> found = new ArrayList<>(files.list(owner, cache, Integer.MAX_VALUE));
        found.sort(Comparator.comparing(UserFiles.Entry::modified));
        for (UserFiles.Entry entry : found) {
            Matcher name = COPY_NAME.matcher(entry.name());
            Key key = name.matches() ? new Key(local.relativize(cache), name.group(1)) : null;
            if (key == null || !trusted || slots.containsKey(key)) {
                throwAway(owner, entry.path());
                continue;
            }
            Slot slot = new Slot(key, owner, outlivesApplication);
            slot.copy = new Copy(entry.path(), Long.parseLong(name.group(2)));
            slots.put(key, slot);
            if (outlivesApplication) {
                totalBytes += slot.copy.bytes();
                unusedOldestFirst.add(slot);
            }
        }
    }

    private Copy download(Slot slot, Resource resource, ByteString tokens) throws IOException {
        Path cache = disks.anyOf(disks.usableLocal()).resolve(slot.key.scope());
        Path scratch = Layout.scratchBeside(cache.resolve(slot.key.digest()));
        try {
            files.createFolder(slot.owner, scratch);
            long bytes = files.fetch(slot.owner, tokens, resource, scratch);
            Path folder = cache.resolve(slot.key.digest() + "_" + bytes);
            files.move(slot.owner, scratch, folder);
            return new Copy(folder, bytes);
        } catch (IOException | RuntimeException e) {
            janitor.delete(slot.owner, List.of(scratch), Duration.ZERO);
            throw e;
        }
    }

    private synchronized @Nullable Copy copyIn(Slot slot) {
        return slot.copy;
    }

    private synchronized void fill(Slot slot, Copy copy) {
        if (slots.get(slot.key) != slot) {
            // Its container was stopped, and gave the slot up, as the download ended.
            throwAway(slot.owner, copy.folder());
            return;
        }
        slot.copy = copy;
        totalBytes += slot.outlivesApplication ? copy.bytes() : 0;
        evict();
    }

    private void release(Slot slot) {
        if (--slot.holders > 0) {
            return;
        }
        if (slot.copy == null) {
            slots.remove(slot.key, slot);
        } else if (slot.outlivesApplication) {
            unusedOldestFirst.add(slot);
        }
    }

    private void evict() {
        while (!unusedOldestFirst.isEmpty()
                && (totalBytes > targetBytes || unusedOldestFirst.size() > MAX_UNUSED_COPIES)) {
            Slot oldest = unusedOldestFirst.iterator().next();
            unusedOldestFirst.remove(oldest);
            slots.remove(oldest.key);
            discard(oldest);
        }
    }

    private synchronized void discard(Slot slot) {
        Copy copy = slot.copy;
        if (copy != null) {
            slot.copy = null;
            totalBytes -= slot.outlivesApplication ? copy.bytes() : 0;
            throwAway(slot.owner, copy.folder());
        }
    }

    /** Renames first, so that the name is free at once and a half-deleted copy is never taken for whole. */
    private void throwAway(Account owner, Path folder) {
        Path scratch = Layout.scratchBeside(folder);
        try {
            files.move(owner, folder, scratch);
            janitor.delete(owner, List.of(scratch), Duration.ZERO);
        } catch (IOException e) {
            LOG.warn("Cannot evict {}: {}", folder, e.toString());
        }
    }

    private static String digest(Resource resource) {
        String identity = String.join(
                "\n",
                resource.source().toString(),
                Long.toString(resource.timestamp()),
                resource.kind().name(),
                resource.pattern());
        return DigestUtils.sha256Hex(identity.getBytes(UTF_8)).substring(0, 40);
    }
}
