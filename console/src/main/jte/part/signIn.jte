<p class="visitor note">Changes need a signed-in user. Open the link that <code>heddle up</code> or <code>heddle console</code> prints.</p>
