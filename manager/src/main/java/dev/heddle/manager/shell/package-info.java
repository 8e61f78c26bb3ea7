/** Decides who may open a shell in a container, issues the tickets and records each request. */
package dev.heddle.manager.shell;
