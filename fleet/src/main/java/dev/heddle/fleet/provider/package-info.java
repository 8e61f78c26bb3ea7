/** Where machines come from. */
package dev.heddle.fleet.provider;
