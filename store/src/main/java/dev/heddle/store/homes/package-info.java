/** Where routers keep applications' homes: in SQLite for those of one machine, and in ZooKeeper for those of several. */
package dev.heddle.store.homes;
