@import dev.heddle.console.pages.Scope
@param Scope scope
@if(scope.chosen() != null)
  <input type="hidden" name="cluster" value="${scope.chosen()}">
@endif
