/** What every kind of route needs of a request: its parameters, checked, and whether its caller may change things. */
package dev.heddle.console.request;
