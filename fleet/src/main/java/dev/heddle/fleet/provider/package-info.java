/** Where machines come from: what any cloud must offer, and the local and command providers. */
package dev.heddle.fleet.provider;
