@import dev.heddle.api.ApiException
@import dev.heddle.console.pages.Scope
@import dev.heddle.console.pages.Show
@param ApiException.Body page
@param Scope scope
@template.part.layout(scope = scope, title = Show.word(page.code()), body = @`
  <h1>${Show.word(page.code())}</h1>
  <p class="text">${page.message()}</p>
`)
