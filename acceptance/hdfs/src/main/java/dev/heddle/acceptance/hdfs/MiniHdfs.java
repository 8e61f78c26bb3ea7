package dev.heddle.acceptance.hdfs;

import java.io.File;
import java.io.IOException;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** {@code MiniHdfs FOLDER}: serves HDFS on loopback until it is killed, and prints its audit log. */
public final class MiniHdfs {
    private MiniHdfs() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        HdfsConfiguration settings = new HdfsConfiguration();
        settings.setBoolean("hadoop.caller.context.enabled", true);
        try (MiniDFSCluster hdfs = new MiniDFSCluster.Builder(settings, new File(args[0])).build()) {
            hdfs.waitActive();
            System.out.println("HDFS ready at " + hdfs.getURI());
            Thread.currentThread().join();
        }
    }
}
