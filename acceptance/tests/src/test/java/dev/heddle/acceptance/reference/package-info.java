/** Makes the pages of {@code docs/reference} from the code, and fails when they are stale. */
package dev.heddle.acceptance.reference;
