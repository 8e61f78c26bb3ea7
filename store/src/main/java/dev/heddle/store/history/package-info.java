/**
 * The history of ended applications, in SQLite or PostgreSQL, and the spool in which entries wait for it. Nothing here is
 * needed to recover a manager.
 */
package dev.heddle.store.history;
