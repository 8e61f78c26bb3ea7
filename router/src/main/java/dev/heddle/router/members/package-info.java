/** The clusters behind the router: who they are, how they are called, and how they were when last seen. */
package dev.heddle.router.members;
