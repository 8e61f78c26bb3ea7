/** How a daemon reaches ZooKeeper, under Hadoop's keys for it. */
package dev.heddle.yarn.zookeeper;
