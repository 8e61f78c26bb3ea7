package dev.heddle.acceptance.hdfs;

import java.io.File;
import java.io.IOException;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** {@code MiniHdfs FOLDER}: serves HDFS on loopback until it is killed. */
public final class MiniHdfs {
    private MiniHdfs() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        try (MiniDFSCluster hdfs = new MiniDFSCluster.Builder(new HdfsConfiguration(), new File(args[0])).build()) {
            hdfs.waitActive();
            System.out.println("HDFS ready at " + hdfs.getURI());
            Thread.currentThread().join();
        }
    }
}
