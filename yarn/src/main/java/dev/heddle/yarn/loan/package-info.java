/** The protocol in which one manager borrows containers from another. */
package dev.heddle.yarn.loan;
