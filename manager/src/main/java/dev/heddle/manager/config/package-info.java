/** The manager's settings, read into typed records before anything starts. */
package dev.heddle.manager.config;
