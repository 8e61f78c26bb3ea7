/** Notices what deserves a person's attention, keeps it for the console, and sends it to the operators' webhooks. */
package dev.heddle.manager.notices;
