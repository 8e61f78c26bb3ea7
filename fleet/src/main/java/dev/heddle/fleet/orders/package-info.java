/** What operators and hosts tell each other through the repository. They never talk directly. */
package dev.heddle.fleet.orders;
