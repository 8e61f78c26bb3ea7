/**
 * What a home and a lender say to each other. The home asks and the lender answers, one call at a time. Any call may be lost, late or
 * repeated, so there are no sequence numbers: each side repeats what the other has not confirmed, and an audit finds the rest.
 */
package dev.heddle.cluster.loan;
