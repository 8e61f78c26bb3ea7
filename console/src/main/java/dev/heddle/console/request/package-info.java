/** What every kind of route needs of a request: its parameters and body, checked, and its caller's cluster. */
package dev.heddle.console.request;
