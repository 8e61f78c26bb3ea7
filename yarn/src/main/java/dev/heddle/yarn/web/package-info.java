/** What managers, routers and commands share of HTTP, where that needs both Hadoop and {@code api}. */
package dev.heddle.yarn.web;
