/** Reads, follows and searches an application's logs, for the console and the command line, and signs the passes that agents ask for. */
package dev.heddle.manager.logs;
