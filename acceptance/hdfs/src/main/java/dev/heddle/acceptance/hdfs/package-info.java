/** An HDFS in one process, for the acceptance tests. */
package dev.heddle.acceptance.hdfs;
