/** Borrowing containers from a site's other clusters, and lending to them. The core decides; this calls, answers and signs. */
package dev.heddle.manager.loans;
