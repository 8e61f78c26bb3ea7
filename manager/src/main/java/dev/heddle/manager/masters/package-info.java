/** The manager's side of masters: launching them, their calls, and the tokens that they are given. */
package dev.heddle.manager.masters;
