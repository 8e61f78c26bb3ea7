/** The manager's side of masters: launching them, and their calls. */
package dev.heddle.manager.masters;
