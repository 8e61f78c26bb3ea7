/** Why an ask waits or a command is refused, as values that carry their numbers and their setting. */
package dev.heddle.scheduler.reason;
