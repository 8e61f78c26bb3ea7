<p class="visitor note">Changes need a signed-in operator. Open the link that <code>heddle up</code> or <code>heddle console</code> prints.</p>
