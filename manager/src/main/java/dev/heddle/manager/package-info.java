/** The manager daemon: the threads, sockets and store around the core. */
package dev.heddle.manager;
