@import dev.heddle.api.ApiException
@import dev.heddle.console.pages.Show
@param ApiException.Body page
@template.part.layout(title = Show.word(page.code()), body = @`
  <h1>${Show.word(page.code())}</h1>
  <p class="text">${page.message()}</p>
`)
