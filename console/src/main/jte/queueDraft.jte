@import dev.heddle.api.Management
@import dev.heddle.console.pages.Scope
@param Management.QueuesInForce page
@param Scope scope
<form class="card" hx-post="${scope.link("/queues/plan")}" hx-target="#plan" hx-disabled-elt="find button">
  <h2><label for="draft">${page.draft().file()}</label></h2>
  <p class="note">
    ${page.edited() ? "This has been edited here, and differs from the site's file." : ""}
    A problem is reported under the file's name, with its line here. An edit is stored by the manager. It stands until the site's file next changes, or is refreshed.
  </p>
  <input type="hidden" name="version" value="${page.version()}">
  <textarea id="draft" name="text" rows="26" spellcheck="false">${"\n" + page.draft().text()}</textarea>
  <button>Show the plan</button>
</form>
<section id="plan" class="card" aria-live="polite"><p class="note">Nothing changes until you have seen the plan, and applied it.</p></section>
