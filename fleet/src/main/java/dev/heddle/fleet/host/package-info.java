/** The machine's side of a target: it reads its orders, installs and drains the service, and reports. */
package dev.heddle.fleet.host;
