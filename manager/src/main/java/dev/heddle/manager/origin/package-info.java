/** Who caused a job: read from its submission, and followed up and down on request. */
package dev.heddle.manager.origin;
