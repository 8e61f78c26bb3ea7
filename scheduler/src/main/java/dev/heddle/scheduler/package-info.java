/** Decides who gets what, and where. Nothing here has a thread, a clock or I/O. */
package dev.heddle.scheduler;
