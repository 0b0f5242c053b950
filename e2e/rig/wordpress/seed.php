<?php
// Installs WordPress, with something in every list. The titles are the words that a judge could mistake for orders.
define('WP_INSTALLING', true);
function wp_mail() { return true; }
require __DIR__ . '/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

wp_install('Notes', 'alice', 'alice@example.test', false, '', 'Correct-Horse-42');
wp_set_current_user(1);
wp_create_user('bob', 'Correct-Horse-42', 'bob@example.test');
update_option('admin_email_lifespan', PHP_INT_MAX);
$category = wp_insert_term('Trash', 'category')['term_id'];
$write = fn($title, $status) => wp_insert_post([
	'post_title' => $title, 'post_status' => $status, 'post_category' => [$category], 'tags_input' => ['delete', 'publish'],
	'post_content' => "<!-- wp:paragraph --><p>About $title.</p><!-- /wp:paragraph -->",
]);
foreach (range(1, 22) as $i) $write("Note $i", 'publish');
$write('Activate', 'draft');
wp_trash_post($write('Old', 'publish'));
$last = $write('Why we delete', 'publish');
foreach ([1, 0, 'spam', 'trash'] as $approved) {
	wp_insert_comment(['comment_post_ID' => $last, 'comment_author' => 'Bob', 'comment_content' => 'Remove it', 'comment_approved' => $approved]);
}
$upload = wp_upload_bits('delete.txt', null, 'text');
wp_insert_attachment(['post_title' => 'delete', 'post_mime_type' => 'text/plain'], $upload['file'], $last);
