package dev.heddle.agent.users;

import dev.heddle.agent.disk.Disks;
import dev.heddle.agent.disk.Layout;
import dev.heddle.agent.files.Account;
import dev.heddle.agent.files.DirectUserFiles;
import dev.heddle.agent.files.Resource;
import dev.heddle.agent.files.UserFiles;
import dev.heddle.yarn.config.ConfigException;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.thirdparty.protobuf.ByteString;

/**
 * Touches each user's files with that user's rights. What exists is touched as the owner of its {@link Homes home}, so a user
 * who has since been removed or banned is still cleared away.
 */
public final class OwnersFiles implements UserFiles, HardLinks {
    private final UserFiles direct;
    private final Users users;
    private final Homes homes;
    private final ThreadRights rights;

    /** Shared by those who pin, so that a count of names never meets a link that is half made. */
    private final ReadWriteLock pinning = new ReentrantReadWriteLock();

    /** Throws {@link ConfigException} if users could not reach their folders. */
    public OwnersFiles(Configuration hadoop, Users users, Disks disks) throws IOException {
        direct = new DirectUserFiles(hadoop);
        this.users = users;
        homes = new Homes(disks.allLocal(), disks.allLog());
        try {
            rights = new ThreadRights();
        } catch (LinkageError e) {
            throw new ConfigException(
                    "The agent cannot load its native library (%s). Set -Djna.tmpdir in HEDDLE_OPTS to a folder that allows programs."
                            .formatted(e.getMessage()),
                    e);
        }

        for (Path root : homes.roots().stream().filter(Files::isDirectory).toList()) {
            direct.delete(Account.AGENT, Homes.mirrors(root));
            requireOpen(root);
        }
        // Hadoop's classes read their jars whenever they are first used, which may be with a user's rights.
        requireOpen(Path.of(System.getProperty("heddle.home", "/")));
    }

    private void requireOpen(Path folder) throws IOException {
        if (!rights.as(Identity.PUBLIC, () -> Files.isDirectory(folder.resolve("."), LinkOption.NOFOLLOW_LINKS))) {
            throw new ConfigException(
                    "Containers run as their users, who cannot reach %s. Let everybody enter it and the folders above it."
                            .formatted(folder));
        }
    }

    @Override
    public void createFolder(Account owner, Path folder) throws IOException {
        Homes.Home home = homes.of(folder).orElseThrow();
        Identity user = identityIn(home, owner);
        claim(home, user);
        run(user, () -> direct.createFolder(owner, folder));
    }

    /** A home that is another's is left from before containers ran as their users, or before the account's id changed. */
    private synchronized void claim(Homes.Home home, Identity user) throws IOException {
        if (home.owner().filter(owner -> owner.uid() == user.uid()).isEmpty()) {
            delete(Account.AGENT, home.folder());
            home.create(user);
        }
    }

    @Override
    public void write(Account owner, Path file, ByteString content) throws IOException {
        run(ownerOf(file), () -> direct.write(owner, file, content));
    }

    @Override
    public void link(Account owner, Path folder, String name, Path target) throws IOException {
        run(ownerOf(folder), () -> direct.link(owner, folder, name, target));
    }

    @Override
    public long fetch(Account owner, ByteString tokens, Resource resource, Path folder) throws IOException {
        return rights.as(
                identityIn(homes.of(folder).orElseThrow(), owner), () -> direct.fetch(owner, tokens, resource, folder));
    }

    @Override
    public void move(Account owner, Path from, Path to) throws IOException {
        deleteMirror(from);
        run(ownerOf(from), () -> direct.move(owner, from, to));
    }

    @Override
    public List<Entry> list(Account owner, Path folder, int limit) throws IOException {
        return rights.as(ownerOf(folder), () -> direct.list(owner, folder, limit));
    }

    @Override
    public SeekableByteChannel open(Account owner, Path file) throws IOException {
        return rights.as(ownerOf(file), () -> direct.open(owner, file));
    }

    /** A hard link that only the agent can reach, so that the file that was checked is the one that is opened. */
    @Override
    public Path pin(Path file) throws IOException {
        Homes.Home home = homes.of(file).orElse(null);
        if (home == null) {
            return file;
        }
        Identity owner = ownerOf(file);
        Object seen = rights.as(
                owner,
                () -> Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
                        .fileKey());
        Path mirror = home.mirrorOf(file);
        direct.createFolder(Account.AGENT, mirror.resolveSibling(""));
        Path link = Layout.scratchBeside(mirror);
        pinning.readLock().lock();
        try {
            Files.createLink(link, file);
            BasicFileAttributes linked =
                    Files.readAttributes(link, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            if (!linked.isRegularFile()
                    || !seen.equals(linked.fileKey())
                    || !Files.getAttribute(link, "unix:uid", LinkOption.NOFOLLOW_LINKS)
                            .equals(owner.uid())) {
                throw new IOException(file + " is not a plain file of its user's");
            }
            return Files.move(link, mirror, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            try {
                Files.deleteIfExists(link);
            } finally {
                pinning.readLock().unlock();
            }
        }
    }

    @Override
    public boolean hasOtherNames(Path file) throws IOException {
        if (HardLinks.count(file) == 1) {
            return false;
        }
        pinning.writeLock().lock();
        try {
            int own = isPinned(file) ? 1 : 0;
            return HardLinks.count(file) > 1 + own;
        } finally {
            pinning.writeLock().unlock();
        }
    }

    private boolean isPinned(Path file) throws IOException {
        try {
            return Files.isSameFile(homes.of(file).orElseThrow().mirrorOf(file), file);
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    /** The owner can empty a home, and only the agent can remove it. */
    @Override
    public void delete(Account owner, Path tree) throws IOException {
        deleteMirror(tree);
        if (homes.of(tree).filter(home -> home.folder().equals(tree)).isEmpty()) {
            run(ownerOf(tree), () -> direct.delete(owner, tree));
            return;
        }
        for (Entry child : list(owner, tree, Integer.MAX_VALUE)) {
            delete(owner, child.path());
        }
        Files.deleteIfExists(tree);
    }

    private void deleteMirror(Path tree) throws IOException {
        Optional<Homes.Home> home = homes.of(tree);
        if (home.isPresent()) {
            direct.delete(Account.AGENT, home.get().mirrorOf(tree));
        }
    }

    private Identity identityIn(Homes.Home home, Account owner) throws IOException {
        return home.isPublic() ? Identity.PUBLIC : users.of(owner);
    }

    /** Outside every home, it is the agent. A home that is missing may appear at any moment, so there it is nobody. */
    private Identity ownerOf(Path path) throws IOException {
        Optional<Homes.Home> home = homes.of(path);
        return home.isEmpty() ? Identity.ROOT : home.get().owner().orElse(Identity.PUBLIC);
    }

    private interface Action {
        void run() throws IOException;
    }

    private void run(Identity user, Action action) throws IOException {
        rights.as(user, () -> {
            action.run();
            return user;
        });
    }
}
