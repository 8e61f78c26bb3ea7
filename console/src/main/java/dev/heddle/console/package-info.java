/** The web server: pages, JSON routes and the proxy to masters' pages, all over {@link dev.heddle.api.Operations}. */
package dev.heddle.console;
