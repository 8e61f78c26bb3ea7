/** Where packages, orders and hosts' reports are kept, and how any record or file is written whole. */
package dev.heddle.fleet.repository;
