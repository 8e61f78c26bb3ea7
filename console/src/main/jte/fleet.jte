@import dev.heddle.console.pages.Links
@import dev.heddle.console.pages.Scope
@param String page
@param Scope scope
@template.part.layout(scope = scope, title = "Fleet", section = "Fleet", body = @`
  <h1>Fleet</h1>
  <p class="visitor note">The fleet is shown to administrators. Open the link that <code>heddle console</code> prints.</p>
  <div hx-get="/fleet/targets?target=${Links.encoded(page)}" hx-trigger="signed-in from:body" hx-disinherit="*"></div>
`)
