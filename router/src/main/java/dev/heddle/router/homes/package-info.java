/** Gives applications their ids and their homes, and finds them again. */
package dev.heddle.router.homes;
