package dev.heddle.acceptance.hdfs;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/**
 * {@code MiniHdfs FOLDER [OPEN...]}: serves HDFS on loopback until it is killed, and prints its audit log. It reads the site's
 * files from the class path, and takes the port of their {@code fs.defaultFS}. Anybody may write in each OPEN folder.
 */
public final class MiniHdfs {
    private MiniHdfs() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        HdfsConfiguration settings = new HdfsConfiguration();
        settings.setBoolean("hadoop.caller.context.enabled", true);
        // Under Kerberos a DataNode would otherwise want a privileged port, or TLS.
        settings.setBoolean("ignore.secure.ports.for.testing", true);
        URI wanted = FileSystem.getDefaultUri(settings);
        try (MiniDFSCluster hdfs = new MiniDFSCluster.Builder(settings, new File(args[0]))
                .nameNodePort(Math.max(0, wanted.getPort()))
                .build()) {
            hdfs.waitActive();
            for (int i = 1; i < args.length; i++) {
                FileSystem.mkdirs(hdfs.getFileSystem(), new Path(args[i]), new FsPermission((short) 01777));
                hdfs.getFileSystem().setOwner(new Path(args[i]), null, "hadoop");
            }
            System.out.println("HDFS ready at " + hdfs.getURI());
            Thread.currentThread().join();
        }
    }
}
