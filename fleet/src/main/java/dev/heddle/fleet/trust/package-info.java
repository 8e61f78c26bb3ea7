/** How hosts know that an order is the operator's, and operators that a report is a host's, whoever can write to the repository. */
package dev.heddle.fleet.trust;
