/** The router's settings. */
package dev.heddle.router.config;
