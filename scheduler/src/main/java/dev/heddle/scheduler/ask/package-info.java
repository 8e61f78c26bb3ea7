/** What an application may ask for: sizes, places, constraints and gangs. */
package dev.heddle.scheduler.ask;
