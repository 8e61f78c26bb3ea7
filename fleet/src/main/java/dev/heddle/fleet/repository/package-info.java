/** Where packages, wanted versions and hosts' reports are kept. */
package dev.heddle.fleet.repository;
